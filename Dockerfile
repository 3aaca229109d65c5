FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE LICENSE-WEIGHTS ./
COPY src src
RUN python -m venv /opt/nezaket && /opt/nezaket/bin/pip install --no-cache-dir '.[serve]'

FROM python:3.12-slim
COPY --from=build /opt/nezaket /opt/nezaket
ENV PATH=/opt/nezaket/bin:$PATH
USER 10001:10001
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
# It refuses to start without NEZAKET_API_KEY or --no-api-key.
ENTRYPOINT ["nezaket", "serve", "--host", "0.0.0.0"]

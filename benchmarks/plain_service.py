"""The service's peer: a BERT-base pipeline behind FastAPI, as it is usually written."""

import socket

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel

from benchmarks.peers import bert_pipeline

app, classify = FastAPI(), bert_pipeline()


class Request(BaseModel):
    text: str


@app.post("/v1/predict")
def predict(request: Request):
    return classify(request.text)[0]


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])

"""From text files to a standard Hugging Face folder."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from transformers import BertConfig, BertForMaskedLM, PreTrainedTokenizerFast

from nezaket.atomic import atomic_folder, check_holds_only
from nezaket.errors import InputError
from nezaket.reports import charts
from nezaket.tables.files import expand
from nezaket.tables.source import STANDARD_STREAM
from nezaket.tables.table import ReadOptions
from nezaket.training.cache import DEFAULT_CACHE, cache_folder, digest_of_files
from nezaket.training.encoder_names import SIZES, change_times
from nezaket.training.networks import pretrained
from nezaket.training.networks.masked import MaskedModel
from nezaket.training.pretraining import pieces
from nezaket.training.pretraining.corpus import Corpus, TokenFile
from nezaket.training.pretraining.loop import History, Loop
from nezaket.training.pretraining.objective import Objective, Teacher
from nezaket.training.pretraining.settings import POSITIONS, PretrainSettings

_log = logging.getLogger(__name__)

_DEFAULT_PASSES = 3
_OUR_FILES = (
    "loss.svg loss.csv config.json model.safetensors tokenizer.json tokenizer_config.json".split()
)


def bert_config(size: str, piece_count: int = pieces.PIECES, dropout: float = 0.1) -> BertConfig:
    shape = SIZES[size]
    return BertConfig(
        vocab_size=piece_count,
        hidden_size=shape.width,
        num_hidden_layers=shape.layers,
        num_attention_heads=shape.heads,
        intermediate_size=4 * shape.width,
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=dropout,
        max_position_embeddings=POSITIONS,
    )


def _tokenizer(corpus: Corpus, settings: PretrainSettings) -> PreTrainedTokenizerFast:
    given = settings.start or settings.tokenizer or settings.teacher
    if not given:
        _log.info("learning the tokenizer")
        return pieces.learn_tokenizer(corpus.sample())
    tokenizer = pretrained.load_tokenizer(given)
    if None in (tokenizer.mask_token, tokenizer.cls_token, tokenizer.sep_token):
        raise InputError(f"expected a masked language model's tokenizer, but {given} has no mask")
    is_teachers = not settings.start and settings.teacher
    return pieces.cut_tokenizer(tokenizer, corpus.sample()) if is_teachers else tokenizer


def _prepare(corpus: Corpus, settings: PretrainSettings, cache: Path) -> Path:
    """The folder with the tokenizer and the corpus's ids, which is made once."""
    given = settings.start or settings.tokenizer or settings.teacher
    source = given and (given, change_times(given), bool(settings.start or settings.tokenizer))
    text = (digest_of_files(corpus.paths), corpus.reading, corpus.fewest_words)
    place = cache_folder(cache, "corpus", text, source) / "prepared"
    if not place.exists():
        tokenizer = _tokenizer(corpus, settings)
        with atomic_folder(place) as partial:
            tokenizer.save_pretrained(partial)
            corpus.write_ids(tokenizer, partial / "training.ids", partial / "held-out.ids")
    return place


def _student(settings: PretrainSettings, tokenizer: PreTrainedTokenizerFast) -> MaskedModel:
    torch.manual_seed(settings.seed)
    if settings.size:
        config = bert_config(settings.size, len(tokenizer), settings.dropout)
        config.pad_token_id = tokenizer.pad_token_id
        return MaskedModel(BertForMaskedLM(config))
    student = MaskedModel.load(str(settings.start))
    if student.model.config.max_position_embeddings < POSITIONS:
        raise InputError(
            f"expected an encoder that reads {POSITIONS} tokens; {settings.start} does not"
        )
    for module in student.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = settings.dropout
    return student


def _save_losses(history: History, folder: Path) -> None:
    rows = (f"{step},{training:.4f},{held_out:.4f}\n" for step, training, held_out in history)
    (folder / "loss.csv").write_text("step,training,held_out\n" + "".join(rows))
    series = {
        "training": [(step, loss) for step, loss, _ in history],
        "held out": [(step, loss) for step, _, loss in history if loss >= 0],
    }
    (folder / "loss.svg").write_text(charts.lines("Masked-language loss", "step", series), "utf-8")


def pretrain(
    corpus: Sequence[str | Path],
    output: str | Path,
    settings: PretrainSettings,
    *,
    reading: ReadOptions | None = None,
    cache: str | Path = DEFAULT_CACHE,
) -> History:
    """Save the encoder in `output`. Run again with the same cache, it goes on where it stopped."""
    output, paths = Path(output), expand(list(map(str, corpus)))
    check_holds_only(output, _OUR_FILES, "an encoder made here")
    if output.is_dir() and any(output.iterdir()) and not (output / "loss.csv").exists():
        raise InputError(f"{output} holds another model; choose an empty folder")
    if output.resolve() in (Path(x).resolve() for x in (settings.teacher, settings.tokenizer) if x):
        raise InputError(f"{output} is the teacher or the tokenizer; choose another folder")
    if not all(path.is_file() and path != STANDARD_STREAM for path in paths):
        raise InputError("the corpus is read more than once, so it cannot be a pipe; give files")
    text = Corpus(paths, reading or ReadOptions(), settings.fewest_words)
    text.check_has_text()
    # The other processes wait while the first one tokenises, which can take hours.
    accelerator = Accelerator(kwargs_handlers=[InitProcessGroupKwargs(timeout=timedelta(days=2))])
    with accelerator.main_process_first():
        place = _prepare(text, settings, Path(cache))
    tokenizer = pretrained.load(PreTrainedTokenizerFast, str(place))
    training, held_out = (
        TokenFile(place / f"{n}.ids", tokenizer) for n in ("training", "held-out")
    )
    steps = settings.steps
    if steps is None:
        steps = -(-_DEFAULT_PASSES * training.tokens // (settings.batch * settings.length))
    _log.info("%s tokens, %s steps", f"{training.tokens:,}", f"{steps:,}")

    student = _student(settings, tokenizer)
    teacher = Teacher(settings.teacher, tokenizer, accelerator.device) if settings.teacher else None
    run = cache_folder(place.parent, "run", settings, change_times(settings.teacher or str(place)))
    loop = Loop(accelerator, Objective(student, teacher), settings)
    history = loop.run(training, held_out, steps, run / "checkpoint.pt")
    if accelerator.is_main_process:
        with atomic_folder(output) as partial:
            student.model.save_pretrained(partial)
            tokenizer.save_pretrained(partial)
            _save_losses(history, partial)
    accelerator.wait_for_everyone()
    return history

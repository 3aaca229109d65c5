import numpy as np
import onnx
import pytest
import torch
import transformers
from tokenizers import Tokenizer

from nezaket.bundle.folder import SHIPPED, TOKENIZER, TRANSFORMER
from nezaket.runtime.transformer import Transformer
from nezaket.text.normalise import normalise
from nezaket.training import trainer, transformer
from nezaket.training.examples import Examples
from nezaket.training.export import export
from nezaket.training.vocabulary import prune
from support import SENTENCES

TEXTS = normalise(SENTENCES[::4])


@pytest.fixture(scope="module")
def vocabulary(tiny_encoder):
    return prune(
        Tokenizer.from_file(str(tiny_encoder / "tokenizer.json")), SENTENCES + ["Türkiye"] * 30, 1
    )


def test_respellings_of_a_piece_share_its_embedding(vocabulary):
    proper, plain, dotless = vocabulary.encode(["türkiye", "turkiye", "türkıye"])
    assert proper.tolist() == plain.tolist() == dotless.tolist()


def test_the_network_computes_what_the_pretrained_encoder_does(tiny_encoder, vocabulary):
    ours = transformer.from_pretrained(str(tiny_encoder), vocabulary, "first")
    theirs = transformers.AutoModel.from_pretrained(tiny_encoder)
    rows = torch.from_numpy(vocabulary.encode(TEXTS[:1])[0])[None]
    expected = ours.head(theirs(inputs_embeds=ours.pieces(rows)).last_hidden_state[:, 0])
    padded = torch.nn.functional.pad(rows, (0, 3), value=-1)
    torch.testing.assert_close(ours(padded), expected)


def test_the_int8_graph_follows_the_float_network(tiny_encoder, vocabulary):
    model = transformer.from_pretrained(str(tiny_encoder), vocabulary, "mean")
    exact = trainer.logits_of(model, vocabulary, TEXTS, exact=True)[:, 0]
    graph = Transformer(vocabulary.tokenizer.to_str().encode(), export(model, vocabulary, TEXTS))
    assert np.std(graph.logits(TEXTS) - exact) < 0.1 * np.std(exact)


def test_no_shipped_weight_can_saturate_without_vnni():
    graph = onnx.load(SHIPPED / TRANSFORMER).graph
    used = {node.input[1] for node in graph.node if "MatMul" in node.op_type}
    weights = [onnx.numpy_helper.to_array(each) for each in graph.initializer if each.name in used]
    assert 2 * 255 * max(np.abs(each.astype(int)).max() for each in weights) < 2**15


def test_the_shipped_vocabulary_spells_any_turkish_word():
    tokenizer = Tokenizer.from_file(str(SHIPPED / TOKENIZER))
    text = "abcçdefgğhıijklmnoöprsştuüvyzqwx 0123456789 .,!?*'\"-%() muvaffakiyetsizleştiriciler"
    assert not any(
        token.startswith("<unk>")
        for token in map(tokenizer.id_to_token, tokenizer.encode(text).ids)
    )


def test_a_resumed_run_ends_with_the_same_weights(tiny_encoder, vocabulary, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_CHECKPOINT_SECONDS", 0)
    epochs = [Examples.of(TEXTS, np.arange(len(TEXTS)) >= len(TEXTS) / 2)] * 3

    def run(name, after_epoch):
        torch.manual_seed(0)
        model = transformer.from_pretrained(str(tiny_encoder), vocabulary, "mean")
        trainer.fit(
            model, vocabulary, epochs, trainer.Schedule(1e-3, 256, 0), tmp_path / name, after_epoch
        )
        return model.state_dict()

    def die(epoch):
        if epoch == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run("killed", die)
    seen = []
    torch.testing.assert_close(run("killed", seen.append), run("whole", print), rtol=0, atol=0)
    assert seen == [1, 2]

import copy

import numpy as np
import onnx
import pytest
import torch
import transformers
from tokenizers import Tokenizer

from nezaket.bundle.folder import SHIPPED, TOKENIZER, TRANSFORMER
from nezaket.runtime.network import Network
from nezaket.text.normalise import normalise
from nezaket.training import trainer
from nezaket.training.examples import Examples
from nezaket.training.exporting.files import network_files
from nezaket.training.exporting.transformer import export_transformer
from nezaket.training.networks import transformer
from nezaket.training.networks.merging import with_merged_pieces
from nezaket.training.networks.recurrent import NETWORKS
from nezaket.training.networks.vocabulary import prune
from nezaket.training.networks.word_table import word_table
from support import SENTENCES

TEXTS = normalise(SENTENCES[::4])


@pytest.fixture(scope="module")
def vocabulary(tiny_encoder):
    return prune(
        Tokenizer.from_file(str(tiny_encoder / "tokenizer.json")), SENTENCES + ["Türkiye"] * 30, 1
    )


def test_respellings_of_a_piece_share_its_embedding(vocabulary):
    proper, plain, dotless = vocabulary.encode(["türkiye", "turkiye", "türkıye"]).parts
    assert proper.tolist() == plain.tolist() == dotless.tolist()


def test_merged_pieces_shorten_texts_and_start_as_the_mean_of_their_parts(vocabulary):
    word = "şerefsizler"
    before = vocabulary.encode([word]).parts[0][1:-1]
    merged = with_merged_pieces(vocabulary, [word] * 9, 40)
    (after,) = merged.encode([word]).parts[0][1:-1]
    assert len(before) > 1
    assert set(merged.sources[[after]].indices) == set(vocabulary.sources[before].indices)
    assert merged.sources[[after]].sum() == pytest.approx(1)


def test_narrowing_drops_the_units_that_do_nothing(tiny_encoder, vocabulary):
    model = transformer.from_pretrained(str(tiny_encoder), vocabulary, "mean")
    for layer in model.layers:
        layer.contract.weight.data[:, ::2] = 0
    stage, half = trainer.Trained(model, vocabulary), model.shape.inner_width // 2
    wide = stage.logits(TEXTS, exact=True)
    model.narrow(half)
    assert len(model.layers[0].expand.weight) == half
    np.testing.assert_allclose(stage.logits(TEXTS, exact=True), wide, atol=1e-5)


def test_the_network_computes_what_the_pretrained_encoder_does(tiny_encoder, vocabulary):
    ours = transformer.from_pretrained(str(tiny_encoder), vocabulary, "first")
    theirs = transformers.AutoModel.from_pretrained(tiny_encoder)
    rows = torch.from_numpy(vocabulary.encode(TEXTS[:1]).parts[0])[None]
    expected = ours.head(theirs(inputs_embeds=ours.pieces(rows)).last_hidden_state[:, 0])
    padded = torch.nn.functional.pad(rows, (0, 3), value=-1)
    torch.testing.assert_close(ours(padded), expected)


@pytest.mark.parametrize("summary", ["first", "mean"])
@pytest.mark.parametrize(
    ("samples", "tolerance"), [(TEXTS, 0.1), ([], 1e-4)], ids=["int8", "float"]
)
def test_the_graph_follows_the_network(tiny_encoder, vocabulary, summary, samples, tolerance):
    model = transformer.from_pretrained(str(tiny_encoder), vocabulary, summary)
    exact = trainer.Trained(model, vocabulary).logits(TEXTS, exact=True)
    graph = export_transformer(model, vocabulary.rows, vocabulary.encode(samples).parts)
    logits = Network(vocabulary.tokenizer.to_str().encode(), graph).logits(TEXTS)
    assert (np.std(logits - exact, axis=0) < tolerance * np.std(exact, axis=0).max()).all()


@pytest.mark.parametrize("kind", NETWORKS)
def test_a_recurrent_graph_follows_its_network_at_every_length(kind):
    torch.manual_seed(0)
    table = word_table(SENTENCES, None, "nezaket", 0)
    model = NETWORKS[kind](torch.from_numpy(table.vectors * 20), True, 3)
    stage, texts = trainer.Trained(model, table.vocabulary), ["", "sen", " ".join(TEXTS), *TEXTS]
    exact, logits = (
        stage.logits(texts),
        Network(*network_files(kind, stage, []).values()).logits(texts),
    )
    assert np.std(logits - exact) < 0.03 * np.std(exact, axis=0).min()
    # A longer neighbour would change a score if any padding were attended to.
    np.testing.assert_allclose(stage.logits(["sen"])[0], exact[1], atol=1e-6)


def test_a_cased_wordpiece_vocabulary_is_respelled(tiny_bert):
    cased = Tokenizer.from_file(str(tiny_bert / "tokenizer.json"))
    vocabulary = prune(cased, SENTENCES, 5)
    proper, plain = vocabulary.encode(["Türkiye", "turkiye"]).parts
    assert proper.tolist() == plain.tolist()
    assert vocabulary.sources[[proper[1]]].indices.tolist() == [cased.token_to_id("Türkiye")]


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


@pytest.mark.parametrize("kind", ["transformer", "cnn-lstm"])
def test_a_resumed_run_stops_early_with_the_best_epochs_weights(
    kind, tiny_encoder, vocabulary, tmp_path, monkeypatch
):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    texts = TEXTS[::3]
    epochs = [Examples.of(texts, np.arange(len(texts)) >= len(texts) / 2)] * 9
    seen = {}

    def run(name, dies_after=None):
        torch.manual_seed(0)
        if kind == "transformer":
            model, words = (
                transformer.from_pretrained(str(tiny_encoder), vocabulary, "mean"),
                vocabulary,
            )
        else:
            table = word_table(texts, None, "nezaket", 0)
            model, words = (
                NETWORKS[kind](torch.from_numpy(table.vectors), False, 4),
                table.vocabulary,
            )

        def merit(epoch):
            if epoch == dies_after:
                raise KeyboardInterrupt
            seen[epoch] = copy.deepcopy(model.state_dict())
            return -abs(epoch - 2)

        seen.clear()
        schedule = trainer.Schedule(1e-3, 0, 256, patience=2)
        trainer.fit(model, words, epochs, schedule, tmp_path / name, merit)
        return model.state_dict()

    whole = run("whole")
    torch.testing.assert_close(whole, seen[2], rtol=0, atol=0)
    with pytest.raises(KeyboardInterrupt):
        run("killed", dies_after=1)
    torch.testing.assert_close(run("killed"), whole, rtol=0, atol=0)
    assert list(seen) == [1, 2, 3, 4]

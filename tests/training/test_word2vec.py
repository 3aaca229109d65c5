import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

import nezaket
from nezaket.tables.labelled import read_rows
from nezaket.tables.table import ReadOptions
from nezaket.training.networks.word_table import word_table
from nezaket.training.settings import Settings
from nezaket.training.stages import train_recurrent
from nezaket.training.task import task_of
from nezaket.training.word2vec import VectorSettings, word2vec
from support import topic_rows, write_csv


def test_words_of_one_topic_get_near_vectors(cli, tmp_path):
    lines = "\n".join(text.title() for text, _ in topic_rows(3, 3000, seed=0))
    (tmp_path / "texts.txt.gz").write_bytes(gzip.compress(lines.encode()))
    cli("word2vec", "texts.txt.gz", "-o", "words.txt", "--threads", "1", "--epochs", "20")
    vectors = KeyedVectors.load_word2vec_format(tmp_path / "words.txt")
    assert vectors.vector_size == 300
    assert vectors.similarity("hakem", "kaleci") > vectors.similarity("hakem", "çorba") + 0.1


@pytest.mark.parametrize("train_vectors", [False, True])
def test_given_vectors_are_frozen_unless_asked(tmp_path, train_vectors):
    labels = write_csv(tmp_path / "labels.csv", topic_rows(2, 100, seed=0))
    word2vec([labels], tmp_path / "stems.bin", VectorSettings(width=8, stem=4))
    task = task_of(read_rows(labels, ReadOptions()))
    settings = Settings("cnn-lstm", None, tmp_path / "stems.bin", train_vectors, epochs=1)
    stage = train_recurrent("cnn-lstm", task, settings, tmp_path)
    given = word_table(task.training.texts, tmp_path / "stems.bin", "nezaket", 0).vectors
    assert np.array_equal(stage.model.pieces.weight.detach(), given) != train_vectors
    bare, inflected = stage.vocabulary.encode(["hakem", "HAKEMLERDEN"]).parts
    assert bare.tolist() == inflected.tolist() != [0, 1]


def test_mistakes_are_named(tmp_path):
    (tmp_path / "few.txt").write_text("bir iki")
    with pytest.raises(nezaket.InputError, match="--min-count"):
        word2vec([tmp_path / "few.txt"], tmp_path / "words.txt")
    with pytest.raises(nezaket.InputError, match="not in word2vec format"):
        word_table(["bir"], tmp_path / "few.txt", "nezaket", 0)

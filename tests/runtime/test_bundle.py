import json

import pytest

import nezaket
from nezaket.bundle.folder import SHIPPED, load_bundle, save_bundle
from support import CHECKS, ROOT, RUDE


def edit_manifest(folder, **changes):
    fields = {**json.loads((folder / "manifest.json").read_text()), **changes}
    (folder / "manifest.json").write_text(
        json.dumps({k: v for k, v in fields.items() if v is not None})
    )


def test_a_saved_bundle_is_the_same_model(detector, tmp_path):
    for _ in range(2):
        save_bundle(load_bundle(SHIPPED), "# Card", tmp_path / "saved")
    saved = nezaket.load(tmp_path / "saved")
    assert (saved.version, saved.predict(RUDE)) == (detector.version, detector.predict(RUDE))
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]


def test_saving_never_replaces_a_folder_with_other_files(tmp_path):
    (tmp_path / "thesis.docx").write_text("mine")
    with pytest.raises(nezaket.InputError, match=r"thesis\.docx"):
        save_bundle(load_bundle(SHIPPED), "", tmp_path)
    assert (tmp_path / "thesis.docx").read_text() == "mine"


def test_the_version_changes_with_a_setting(detector, bundle_copy):
    edit_manifest(bundle_copy, threshold=0.77)
    assert nezaket.load(bundle_copy).version != detector.version


@pytest.mark.parametrize(
    "name", ["manifest.json", "ngrams.safetensors", "tokenizer.json", "transformer.onnx"]
)
def test_a_damaged_or_missing_file_is_named(bundle_copy, name):
    path = bundle_copy / name
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(nezaket.BundleError, match=f"{name} is (damaged|not valid)"):
        nezaket.load(bundle_copy)
    path.unlink()
    with pytest.raises(nezaket.BundleError, match=f"{name} is missing"):
        nezaket.load(bundle_copy)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 99, "gate": None}, "format version 99.*upgrade Nezaket"),
        ({"normaliser_version": 99}, "normaliser version 99"),
        ({"gate": None}, "lacks gate"),
        ({"threshold": "high"}, "threshold should be a float"),
        ({"labels": ["OFF"]}, "two labels"),
        ({"kind": "../other"}, "kind should be one of"),
    ],
)
def test_a_wrong_manifest_is_refused(bundle_copy, changes, message):
    edit_manifest(bundle_copy, **changes)
    with pytest.raises(nezaket.BundleError, match=message):
        nezaket.load(bundle_copy)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(nezaket.BundleError, match="nowhere: there is no such folder"):
        nezaket.load(tmp_path / "nowhere")


def test_a_bundle_of_format_1_keeps_its_name_and_answers(cli, tmp_path):
    """Release 0.1.0 made the bundle and the answers."""
    stored = ROOT / "tests/runtime/format-1"
    answers = json.loads(stored.with_suffix(".json").read_text("utf-8"))
    detector = nezaket.load(stored)
    assert detector.version == answers["version"]
    for text, expected in answers["predictions"].items():
        prediction = detector.predict(text, spans=True)
        assert prediction.score == pytest.approx(expected["score"], abs=1e-3)
        assert prediction.category == expected["category"]
        assert [[span.start, span.end] for span in prediction.spans] == expected["spans"]
    cli("train", CHECKS, "--from", stored, "-o", "adapted")
    assert nezaket.load(tmp_path / "adapted").predict(RUDE).offensive

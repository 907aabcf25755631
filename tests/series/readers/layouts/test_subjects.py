"""A repeat is not a person, and a covariate is not a sample."""

import pytest

PUPIL = {"signal": "pupil_mm"}
REPEATS = ["a,1", "a,2", "b,1", "b,2"]


def wide(heads, names=REPEATS):
    return f"{heads},0.0,0.5,1.0\n" + "".join(f"{name},5,4,4\n" for name in names)


def long(heads, names=REPEATS):
    return f"{heads},time,pupil\n" + "".join(f"{name},0,5\n{name},0.5,4\n" for name in names)


@pytest.mark.parametrize("table", [wide, long])
class TestRepeats:
    @pytest.mark.parametrize(
        "heads", ["ID,Trial", "Name,Rep", "id,Session", "id,TrialId", "series,eye", "ptid,visit"]
    )
    def test_a_shared_name_is_the_subject(self, read, table, heads):
        assert read(table(heads), **PUPIL).series.subjects == list("aabb")

    def test_an_id_beside_the_curves_own_names_is_the_subject(self, read, table):
        series = read(table("ID,curve", ["a,1", "a,2", "b,3"]), **PUPIL).series
        assert (series.ids, series.subjects) == (list("123"), list("aab"))

    def test_one_trial_is_filed_like_several(self, read, table):
        assert read(table("ID,Trial", ["a,1"]), **PUPIL).series.subjects == ["a"]

    def test_trials_of_generic_data(self, read, table):
        assert read(table("ID,Trial"), "generic").series.subjects == list("aabb")

    def test_an_unknown_head_is_asked_about(self, read, refused, table):
        text = table("Code,Trial", ["a,1", "a,2", "b,3", "b,4"])
        refused(text, "subject_required", "'Code'", "`subject_column`", **PUPIL)
        assert read(text, subject_column="Code", **PUPIL).series.subjects == list("aabb")
        assert read(text, subject="ann", **PUPIL).series.subjects == ["ann"] * 4

    @pytest.mark.parametrize("sent", ["Code,visit", ["Code", "visit"], '["Code", 2]'])
    def test_several_columns_name_the_series(self, read, table, sent):
        series = read(table("Code,visit"), series_column=sent, **PUPIL).series
        assert (series.ids, series.subjects) == (["a/1", "a/2", "b/1", "b/2"], list("aabb"))

    def test_two_unknown_names_leave_the_person_open(self, read, refused, table):
        text, fields = table("Code,Stage"), {"series_column": "Code,Stage", **PUPIL}
        refused(text, "subject_required", "'Code', 'Stage'", **fields)
        assert read(text, subject_column="Code", **fields).series.subjects == list("aabb")

    @pytest.mark.parametrize("head", ["Depot, test", "[test]"])
    def test_one_head_may_look_like_a_list(self, read, table, head):
        assert read(table(f'"{head}"', "ab"), series_column=head).series.ids == ["a", "b"]

    def test_subject_must_agree_with_the_file(self, read, refused, table):
        refused(table("subject", "a"), "subject_mismatch", "'a'", "'ann'", subject="ann")
        refused(table("ID,Trial", REPEATS[:2]), "subject_mismatch", subject="ann", **PUPIL)
        assert read(table("subject", "a"), subject="a").series.subjects == ["a"]
        eyes = table("id,eye", ["7,left", "7,right"])
        assert read(eyes, subject="ann", **PUPIL).series.subjects == ["ann", "ann"]


def test_any_column_may_hold_the_flags(read, refused):
    series = read("time,size,ok\n0,5,1\n0.5,4,0\n", valid_column="ok", **PUPIL).series
    assert (series.variables, series.valid.tolist()) == (["size"], [[True, False]])
    refused(wide("id,ok"), "conflicting_fields", "`valid_column`", valid_column="ok")


def test_covariates_beside_numbered_heads_are_no_samples(read, refused):
    reading = read("id,age,thc_t0,d1,d2,d3,bmi\na,40,0,5,4,3,25\n", layout="wide", **PUPIL)
    assert reading.series.values.ravel().tolist() == [5, 4, 3]
    assert "'age', 'thc_t0', 'bmi'" in reading.source.notes[0]
    for heads in ("d1,d2,d3,age,d4,d5", "l1,l2,l3,r1,r2,r3"):
        text = f"id,{heads}\na,5,4,3,5,4,3\n"
        refused(text, "ambiguous_layout", "`value_columns`", layout="wide", **PUPIL)


def test_a_column_is_a_curve_even_if_empty_and_a_covariate_is_none(read):
    text = "time,anna,boris,age,comment\n0,5,,40,\n0.5,4,NA,40,\n"
    assert read(text, **PUPIL).series.ids == ["anna", "boris"]


@pytest.mark.parametrize(
    "heads", ["left_mm,right,AB", "control,PD,MM", "placebo,dose_low,age_20", "a,light 10%,b 5 %"]
)
def test_a_curve_is_not_dropped_for_its_name(read, heads):
    assert read(f"time,{heads}\n0,5,5,5\n0.5,4,4,4\n", **PUPIL).series.ids == heads.split(",")


def test_single_trials_keep_their_person(read, refused):
    refused(wide("ID,Trial", ["bob,1"]), "subject_mismatch", subject="ann", **PUPIL)
    text = wide("ID,Trial,sex", ["a,1,f", "b,1,f", "c,1,m"])
    assert read(text, **PUPIL).series.subjects == list("abc")

"""Reading a study file."""

import pytest

from langgame.errors import InputError
from langgame.game.studies.file import read_study
from langgame.game.studies.running import read_studies
from langgame.history.design import Design
from tests.docs.test_examples import blocks
from tests.needs import ROOT, langgame

HEAD = 'name = "s"\nconsent = "Yes?"\n'
END = '\n[completion]\ncode = "C"\n'
BLOCK = '[[blocks]]\nname = "a"\n'
FORM = '[[questionnaires]]\nname = "f"\nwhen = "after"\n'
ASK = '[[questionnaires.questions]]\nname = "q"\ntext = "?"\n'
BILINGUAL = 'name = "s"\nconsent = { en = "Yes?", de = "Ja?" }\n'


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "study.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_study(tmp_path / "study.toml")

    return read


def test_the_papers_study_has_one_setting_and_no_grid():
    (condition,) = read_study(ROOT / "examples" / "studies" / "shrdlurn.toml").conditions
    assert (condition.learner, condition.aids.grid, condition.aids.meanings) == ("full+prag", False, False)


def test_the_docs_example_has_its_two_conditions(read):
    study = read(blocks("docs/studies.md", "toml")[0])
    assert [(one.name, one.aids.grid) for one in study.conditions] == [("scrolling", False), ("grid", True)]


def test_a_condition_takes_the_files_settings_unless_it_has_its_own(read):
    top = 'learner = "Full"\nparameters = { eta = 1 }\naids = { undo = false }\n'
    rest = '[[conditions]]\nname = "a"\n[[conditions]]\nname = "b"\nlearner = "half"\naids.skip = true'
    first, second = read(HEAD + top + rest + END).conditions
    assert (first.learner, first.aids.skip, second.learner, second.aids.skip) == ("full", False, "half", True)
    assert (dict(second.parameters), second.aids.undo) == ({"eta": 1.0}, False)


def test_the_docs_other_examples_are_parts_of_a_study(read):
    _, designs, questionnaires, endings, languages = blocks("docs/studies.md", "toml")
    study = read(f'name = "s"\n{languages}\n{designs}\n{questionnaires}\n{endings}')
    design = Design(study, "invented", "de")
    assert [(plan.instructions, plan.task_range) for plan in design.blocks] == [
        ("Invent a language.", [1, 10]),
        ("Invent a language.", [21, 30]),
    ]
    assert design.study.strings["agree"] == "Ich mache mit"
    assert study.questionnaires[0].questions[0].correct[0].option == 1
    assert study.completion.endings["timed_out"].code == "T4MX9B"


def test_a_block_overrides_its_condition_which_overrides_the_file(read):
    top = 'instructions = "File."\ntasks = [{ start = [[1]], goal = [[]] }]\n'
    conditions = 'conditions = [{ name = "x" }, { name = "y", seed = 3, instructions = "Own." }]\n'
    second = '[[blocks]]\nname = "b"\nseed = 4\nlearner = "half"\naids.undo = false\ninstructions = "More."'
    study = read(HEAD + top + conditions + BLOCK + second + END)
    plans = [plan for name in "xy" for plan in Design(study, name).blocks]
    assert [
        (plan.instructions, plan.seed, len(plan.tasks), plan.learner, plan.aids.undo) for plan in plans
    ] == [
        ("File.", None, 1, "align", True),
        ("File.\n\nMore.", 4, 0, "half", False),
        ("Own.", 3, 0, "align", True),
        ("Own.\n\nMore.", 4, 0, "half", False),
    ]


def test_a_file_saved_on_windows_reads_the_same(read):
    text = (ROOT / "examples" / "studies" / "two-learners.toml").read_text()
    assert read(text.replace("\n", "\r\n").encode("utf-8-sig")) == read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name = "s"' + END, "consent: it is missing"),
        ('name = "a b"\nconsent = "x"' + END, "name: it goes in the link"),
        (HEAD, "completion: give a code"),
        (HEAD + "sead = 1" + END, "sead: unknown key; did you mean seed?"),
        (HEAD + END + "seed = 1", "completion.seed: unknown key; the file's own keys go above"),
        (HEAD + 'seed = "1"' + END, "seed: expected a whole number, without quotes; found '1'"),
        ('name = "s"\nconsnt = "x"' + END, "consnt: unknown key; did you mean consent?"),
        ('name = "s"\nconsent = " "' + END, "consent: it is empty"),
        (HEAD + "aids = 1" + END, "aids: expected a table; found 1"),
        (HEAD + "aids.grid = 1" + END, "aids.grid: expected true or false"),
        (HEAD + "parameters.beta = true" + END, "parameters.beta: expected a number"),
        (HEAD + "tasks = []" + END, "tasks: the list is empty"),
        pytest.param(
            HEAD + "[[tasks]]\n" * 1001 + END, "tasks: there are 1,001; the limit is 1,000", id="many"
        ),
        (HEAD + "seed = true" + END, "seed: expected a whole number"),
        (HEAD + "seed = -1" + END, "seed: it must be from 0"),
        (HEAD + "seed = 1\ntasks = []" + END, "seed: give tasks or a seed"),
        (HEAD + 'learner = "fool"' + END, "learner: unknown learner"),
        (HEAD + 'world = "custom"' + END, "world: choose from"),
        (HEAD + "parameters.gamma = 1" + END, "parameters.gamma: align has no parameter"),
        (HEAD + "parameters.beta = nan" + END, "parameters.beta: parameter beta is nan"),
        (HEAD + f"parameters.beta = {10**400}" + END, "parameters.beta: parameter beta is inf"),
        (HEAD + "[[tasks]]\nstart = [[9]]\ngoal = [[]]" + END, "tasks[1].start: "),
        (HEAD + "[[tasks]]\nstart = [[1]]\ngoal = [[1]]" + END, "tasks[1].goal: the goal is the same"),
        (HEAD + "[[tasks]]\nstart = [[1]]" + END, "tasks[1].goal: it is missing"),
        (HEAD + '[conditions]\nname = "a"' + END, "conditions: expected tables"),
        (HEAD + '[[conditions]]\nname = "a"\n' * 2 + END, "conditions[2].name: another condition"),
        (HEAD + '[[conditions]]\nname = "a"\naids.gird = true' + END, "conditions[1].aids.gird: unknown"),
        (HEAD + "task_range = [5]" + END, "task_range: give the numbers of the first and the last"),
        (HEAD + BLOCK + "task_range = [1, 51]" + END, "blocks[1].task_range: in the condition 'all': there"),
        (HEAD + BLOCK * 2 + END, "blocks[2].name: another block"),
        (HEAD + BLOCK + "parameters.gamma = 1" + END, "blocks[1].parameters.gamma: align has no"),
        (HEAD + "min_solved = 51" + END, "min_solved: in the condition 'all' there are only 50"),
        (HEAD + "time_limit_minutes = 0" + END, "time_limit_minutes: it must be more than 0"),
        (HEAD + "idle_minutes = inf" + END, "idle_minutes: it must be from"),
        (HEAD + 'bonus = { per_task = 1, currency = "GBP" }' + END, "bonus.max: it is missing"),
        (HEAD + 'language = "German"' + END, "language: 'German' is no language tag"),
        (HEAD + 'strings.agre = "Yes"' + END, "strings: the pages have no string 'agre'"),
        (HEAD + "title = 1" + END, "title: expected text in quotes, or a table"),
        (HEAD + 'title = { en = "a", de = "b" }' + END, "title.de: the consent text doesn't come in"),
        (BILINGUAL + END + 'withdrew.text.en = "Bye"', "completion.withdrew.text: it lacks de"),
        (BILINGUAL + 'language = "fr"' + END, "consent: it lacks the study's own language"),
        (HEAD + FORM + ASK + 'kind = "choice"' + END, "questions[1].options: a choice needs at least 2"),
        (HEAD + FORM + ASK + 'kind = "text"\nmin = 1' + END, "questions[1].min: a question of the kind text"),
        (HEAD + FORM + ASK + 'kind = "scale"\nmin = 1' + END, "a scale needs whole numbers"),
        (HEAD + FORM + ASK + 'kind = "number"\nmax = 1\ncorrect = 2' + END, "correct: 2 can't be given"),
        (HEAD + FORM + ASK + 'kind = "number"\ncorrect = nan' + END, "correct: nan can't be given"),
        (
            HEAD + FORM + ASK + 'kind = "choice"\noptions = ["a", "b"]\ncorrect = "c"' + END,
            "none of the options",
        ),
        (HEAD + FORM + (ASK + 'kind = "text"\n') * 2 + END, "questions[2].name: another question"),
        (HEAD + FORM + "screen_out = true\n" + ASK + 'kind = "text"' + END, "screen_out: it needs a check"),
        (HEAD + FORM + 'conditions = "x"\n' + ASK + 'kind = "text"' + END, "there is no condition 'x'"),
        (HEAD + END + 'url = "javascript:go()"', "completion.url: expected an address"),
        (HEAD + "title = “Hi”" + END, "(at line 3, column 9): 'title = “Hi”'"),
        pytest.param("x = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("#" * 1_000_001, "up to 1,000,000 characters", id="long"),
        (HEAD.encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_mistake_is_named_by_its_key(read, text, message):
    with pytest.raises(InputError, match=r"study\.toml: ") as caught:
        read(text)
    assert message in str(caught.value)


def test_two_files_cant_describe_one_study(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(f'{HEAD}title = "{name}"{END}')
    with pytest.raises(InputError, match="name: another file"):
        read_studies([tmp_path / "a", tmp_path / "b"])


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--study", "bad.toml", "bad.toml: completion: give a code"),
        ("--study", "none.toml", "none.toml: No such file"),
        ("--public-url", "games.example", "--public-url games.example: expected an address"),
    ],
)
def test_a_mistake_stops_the_server_before_anything_starts(tmp_path, option, value, message):
    (tmp_path / "bad.toml").write_text(HEAD)
    done = langgame("serve", option, value, check=False, cwd=tmp_path, timeout=120)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, message in line) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["bad.toml"]

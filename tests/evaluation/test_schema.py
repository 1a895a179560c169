import pytest

import ink_agents
from ink_agents.evaluation.schema import ResultsDocument
from ink_agents.report import write_report
from ink_env import InkError


@pytest.fixture(scope="module")
def document():
    return ink_agents.evaluate(["random", "greedy"], level="novel", games=3)


def test_the_schema_names_every_key_of_a_document(document):
    schema = ResultsDocument.model_json_schema()
    whole = schema["$defs"]["ResultsDocument"]
    assert set(whole["required"]) <= set(document) <= set(whole["properties"])
    for key, model in {"results": "Result", "paired": "Pair", "agents": "Agent"}.items():
        assert set(document[key][0]) <= set(schema["$defs"][model]["properties"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 2}, "format"), ({"results": [{}]}, "win_rate: missing"), ({"levels": 3}, "levels")],
)
def test_a_report_of_a_faulty_document_names_the_field(document, change, cause):
    with pytest.raises(InkError, match=cause):
        write_report(document | change, "page.html")

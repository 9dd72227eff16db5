from docflow.jobs.models import Job
from docflow.search.names import containing

FINDS = {
    "cafe": ["Café.pdf", "CAFE\u0301 2.pdf", "cafe [1].pdf"],
    "CAFÉ": ["Café.pdf", "CAFE\u0301 2.pdf", "cafe [1].pdf"],
    "cafe 2": ["CAFE\u0301 2.pdf"],
    "e [1]": ["cafe [1].pdf"],
    "grosse": ["Größe Łódź (a+b)^.pdf"],
    "lodz (a+b)^": ["Größe Łódź (a+b)^.pdf"],
    "СЧЕТ": ["счёт.pdf"],
    "請求": ["請求書.pdf"],
    "caf.": [],
    "c%f": [],
    "\\": [],
}


def test_part_of_a_name_is_found_whatever_its_case_and_accents(submit):
    for name in dict.fromkeys(name for names in FINDS.values() for name in names):
        Job.objects.filter(pk=submit().pk).update(file_name=name)
    names = Job.objects.order_by("id").values_list("file_name", flat=True)

    found = {text: list(names.filter(containing(text, "file_name", "reference"))) for text in FINDS}

    assert found == FINDS

from api.routing import ADMINS, Id, Uses, router_for
from service import erasure

router = router_for("subjects", ADMINS)


@router.delete("/subjects/{subject:path}")
def erase_subject(service: Uses, subject: Id) -> erasure.Erasure:
    """Erase a person's curves, baselines and records, and say which models were fitted on them.

    Only a 200 means that it is complete. After 503 `erasure_incomplete`, call again to finish it.
    """
    return erasure.erase_subject(service, subject)

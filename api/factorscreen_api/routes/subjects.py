from factorscreen.resources.erasure import Erasure
from factorscreen.server import erasure
from factorscreen_api.routing import ADMINS, Id, Uses, router_for

router = router_for("subjects", ADMINS)


@router.delete("/subjects/{subject:path}")
def erase_subject(service: Uses, subject: Id) -> Erasure:
    """Erase a person's curves, baselines and records, and say which models were fitted on them.

    Only a 200 means that it is complete. After 503 `erasure_incomplete`, call again to finish it.
    """
    return erasure.erase_subject(service, subject)

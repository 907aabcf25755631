from factorscreen.resources.base import Page
from factorscreen.resources.keys import Caller, Key, KeyRequest, NewKey
from factorscreen_api.routing import ADMINS, EVERYONE, CalledBy, Id, Paged, Uses, router_for

router = router_for("keys", ADMINS)
own_router = router_for("keys", EVERYONE)


@own_router.get("/caller")
async def get_caller(caller: CalledBy) -> Caller:
    """The role and station of the key that asks."""
    return caller


@router.post("/keys", status_code=201)
def create_key(service: Uses, request: KeyRequest) -> NewKey:
    return service.keys.create(request)


@router.get("/keys")
def list_keys(service: Uses, paging: Paged) -> Page[Key]:
    return service.keys.page(paging)


@router.delete("/keys/{id}", status_code=204)
def revoke_key(service: Uses, id: Id) -> None:
    """Holds in every process within a second. The key stays listed, since records name it.

    The last admin key is refused with 409.
    """
    service.keys.revoke(id)

"""The web console: static files that call the public API like any other client."""

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_HEADERS = {
    # Plotly writes inline styles. They can fetch nothing, since no other origin is allowed.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "connect-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # or an upgrade would mix old modules with new ones
}


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


def mount_console(app: FastAPI) -> None:
    """Takes `/` and `/console/...` only, so any other path still gets the API's own error."""
    own = _Files(packages=[(__name__, "static")])
    plotly = _Files(packages=[("plotly", "package_data")])

    async def page(request: Request) -> Response:
        return await own.get_response("index.html", request.scope)

    async def charts(request: Request) -> Response:
        return await plotly.get_response("plotly.min.js", request.scope)

    app.add_route("/", page, include_in_schema=False)
    app.add_route("/console/plotly.min.js", charts, include_in_schema=False)
    app.mount("/console", own)

"""The HTTP application."""

import gc
import os
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi_offline import FastAPIOffline
from threadpoolctl import threadpool_limits

from factorscreen.series.preparation import warm_up
from factorscreen.server import loading
from factorscreen.server.jobs.child import when_parent_dies
from factorscreen.server.logs import capture_library_logs
from factorscreen.server.service import Service
from factorscreen.server.settings import Settings
from factorscreen.server.store.database import Database
from factorscreen_api import openapi
from factorscreen_api.bulkhead import helping
from factorscreen_api.bulkhead.forking import ForkServer
from factorscreen_api.bulkhead.relay import Bulkhead
from factorscreen_api.console import mount_console
from factorscreen_api.gate import Gate
from factorscreen_api.routes import (
    accounting,
    analyses,
    audit,
    datasets,
    evaluations,
    jobs,
    keys,
    models,
    operations,
    outcomes,
    retention,
    screenings,
    subjects,
    webhooks,
)

DESCRIPTION = """Fits factor models to series of curves, and tells a screening station whether a new
pupillogram belongs to the class. It is a screening aid, not a diagnosis or a certified device."""

_RESOURCES = (
    screenings,
    outcomes,
    retention,
    datasets,
    models,
    accounting,
    jobs,
    evaluations,
    analyses,
    subjects,
    keys,
    webhooks,
    audit,
    operations,
)
_SWAGGER_FILES = "static-offline-docs"


def create_routes() -> FastAPI:
    """The routes with no service behind them yet, which is enough for the OpenAPI document."""
    app: FastAPI = FastAPIOffline(
        title="factorscreen",
        version=version("factorscreen"),
        description=DESCRIPTION,
        servers=[{"url": "."}],  # relative, so that it holds behind a proxy
        docs_url=None,
        redoc_url=None,
        static_url=f"/{_SWAGGER_FILES}",
        separate_input_output_schemas=False,
        redirect_slashes=False,
        lifespan=_lifespan,
    )
    # One flat table, screening first: included routers take longer to build and to match.
    routers = [module.router for module in _RESOURCES]
    routers += [operations.open_router, keys.own_router]
    routers += [datasets.station_router, models.admin_router]
    app.router.routes[:0] = [route for router in routers for route in router.routes]
    app.add_route("/docs", _reference, include_in_schema=False)
    mount_console(app)
    draft = app.openapi
    app.openapi = cache(lambda: openapi.finish(draft()))  # type: ignore[method-assign]
    return app


def create_app() -> Gate:
    settings, app = Settings(), _prepared()
    forks = ForkServer(_help)
    app.state.service = service = Service(settings, Database(settings.url))
    app.state.bulkhead = Bulkhead(settings, service, forks)
    return Gate(app, settings.max_body_mb)


@cache
def _prepared() -> FastAPI:
    """All that the API process and its helpers have in common."""
    capture_library_logs()
    with loading.for_good():
        app = create_routes()
        warm_up()
    threadpool_limits(1)  # scoring multiplies small matrices, on which threads only lose time
    gc.set_threshold(100_000)  # a large batch makes that many objects, none of them in a cycle
    return app


def _help(end: socket.socket) -> None:
    helping.serve(_prepared(), end)


async def _reference(_request: Request) -> Response:
    """Swagger UI. Its links are relative, so that they hold behind a proxy's prefix."""
    return get_swagger_ui_html(
        title="factorscreen API",
        openapi_url="openapi.json",
        swagger_js_url=f"{_SWAGGER_FILES}/swagger-ui-bundle.js",
        swagger_css_url=f"{_SWAGGER_FILES}/swagger-ui.css",
        swagger_favicon_url="console/icon.svg",
    )


def _on_shutdown_signal(act: Callable[[], None]) -> None:
    """The lifespan ends only after the last answer, too late to release long polls."""
    uvicorn_handler: Any = signal.getsignal(signal.SIGTERM)

    def handle(number: int, frame: object) -> None:
        act()
        uvicorn_handler(number, frame)

    if callable(uvicorn_handler):
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, handle)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    when_parent_dies(lambda: os.kill(os.getpid(), signal.SIGTERM))
    _on_shutdown_signal(app.state.service.jobs.stop_waiting)
    with app.state.service.database.checkpointing():
        yield
    app.state.bulkhead.close()
    app.state.service.database.close()

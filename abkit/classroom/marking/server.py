"""A Jupyter Server that serves the marking page, and no kernel, terminal or file of the course."""

import ipaddress
import os
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import FileFindHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from traitlets.config import Config

from abkit.classroom.marking.desk import Desk
from abkit.classroom.marking.handlers import ActionHandler, PageHandler
from abkit.errors import UserError

STATIC = Path(__file__).with_name("static")
USUAL_PORT = 8890


class _Server(ServerApp):
    default_services = ()  # type: ignore[assignment]

    def load_config_file(self, *args: Any, **options: Any) -> None:
        """Read none: the user's settings for JupyterLab could open the page to everyone."""


def local_settings(ip: str, port: int | None, certificate: Path | None, browser: bool) -> Config:
    """For a server that whoever has its token may use. The token is new at each start."""
    try:
        is_local = ipaddress.ip_address(ip).is_loopback
    except ValueError:
        raise UserError(f"--ip takes an address such as 127.0.0.1, not {ip!r}.") from None
    if not is_local and certificate is None:
        raise UserError(f"On {ip}, students' work would cross the network. Add --certificate FILE.")
    config = Config({"IdentityProvider": {"token": secrets.token_hex(24)}})
    config.ServerApp.update(ip=ip, port=USUAL_PORT if port is None else port, open_browser=browser)
    config.ServerApp.update({} if port is None else {"port_retries": 0})
    config.ServerApp.certfile = str(certificate.resolve(strict=True)) if certificate else ""
    return config


def hub_settings() -> Config:
    """For a service of JupyterHub, which gives the address and says who each person is."""
    if "JUPYTERHUB_SERVICE_NAME" not in os.environ:
        raise UserError("--hub is for a service that JupyterHub starts. See manual/jupyterhub.md.")
    return Config({"ServerApp": {"jpserver_extensions": {"jupyterhub": True}}})


def serve(desk: Desk, config: Config, ready: Callable[[str], None]) -> None:
    """Run until stopped. `ready` is given the page's address."""
    config.ServerApp.update(
        default_url="/mark/",
        root_dir=str(STATIC),  # all that /files/ can give
        # Jupyter's stored secret would let a marker's cookie into the user's own JupyterLab.
        cookie_secret=secrets.token_bytes(32),
        allow_unauthenticated_access=False,
        reraise_server_extension_failures=True,
        allow_root=True,
        answer_yes=True,
        log_level="WARN",
    )
    server = _Server.instance(config=config)
    server.initialize([], find_extensions=False)
    base = url_path_join(server.base_url, "mark")
    server.web_app.settings["abkit_desk"] = desk
    routes = [
        (rf"{base}/(|question|answers)", PageHandler),
        (rf"{base}/api/(open|save|undo|rubric|leave)", ActionHandler),
        (rf"{base}/static/(.*)", FileFindHandler, {"path": [str(STATIC)], "no_cache_paths": ["/"]}),
    ]
    server.web_app.add_handlers(".*$", routes)
    token = config.IdentityProvider.get("token")
    address = f"{server.connection_url}mark/" + (f"?token={token}" if token else "")
    server.io_loop.add_callback(ready, address)
    server.start()

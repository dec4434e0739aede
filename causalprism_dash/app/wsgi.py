"""The entry point for a WSGI server: ``gunicorn causalprism_dash.app.wsgi:application``."""

from causalprism_dash.app.hosting.settings import Settings
from causalprism_dash.app.hosting.site import running_site

application = running_site(Settings.from_environment(), is_worker=True)

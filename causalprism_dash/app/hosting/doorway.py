"""The plain page that visitors see outside the dashboard."""

from __future__ import annotations

import flask

from causalprism_dash.callbacks.assets import asset_url

PAGE = """<!DOCTYPE html>
<html lang="en" class="cp-document">
<head>
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ title }} · CausalPrism</title>
<link rel="icon" href="{{ icon }}"><link rel="stylesheet" href="{{ styles }}">
<script type="module" blocking="render" src="{{ theme }}"></script>
</head>
<body><main class="cp cp-app cp-doorway"><div class="cp-card cp-stack">
<span class="cp-brand"><img src="{{ icon }}" alt="">CausalPrism</span>
<h1>{{ title }}</h1>
{% if problem %}<div class="cp-notice cp-error" role="alert">{{ problem }}</div>{% endif %}
{% if form %}
<form class="cp-stack" method="post">
<label class="cp-field"><span class="cp-label">Name</span>
<input class="cp-input" name="name" autocomplete="username" autocapitalize="none" required
 value="{{ request.form.name }}"{% if not problem %} autofocus{% endif %}></label>
<label class="cp-field"><span class="cp-label">Password</span>
<input class="cp-input" name="password" type="password" autocomplete="current-password" required
{% if problem %} autofocus{% endif %}></label>
<button class="cp-button cp-primary">Sign in</button>
</form>
{% endif %}
{% if again %}<a class="cp-button cp-primary" href="{{ url_for('sign_in') }}">Sign in</a>{% endif %}
</div></main></body>
</html>"""


def doorway(prefix: str, title: str, problem: str = "", *, form: bool = False, again: bool = False) -> str:
    """A title, perhaps a problem, and perhaps the password form or a link to sign in again."""
    assets = {"icon": "app/icon.svg", "styles": "all.css", "theme": "app/theme.js"}
    links = {name: asset_url(prefix, path) for name, path in assets.items()}
    return flask.render_template_string(PAGE, title=title, problem=problem, form=form, again=again, **links)

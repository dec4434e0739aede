"""Accounts with hashed passwords, and the limit on attempts to sign in."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock
from werkzeug.security import check_password_hash, generate_password_hash

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace.files import hashed, read_json, write_json

NAME = re.compile(r"[\w.@+-]{1,100}")
FEWEST_PASSWORD_CHARACTERS = 8
ATTEMPT_MINUTES = 15
#: An account, or an address, may fail this many times as often as one account from one address.
WIDER_ALLOWANCE = 10


class TooManyAttempts(CausalPrismError):
    pass


@dataclass(frozen=True)
class Accounts:
    """The accounts of the workspace at ``path``. Names are the same in any letter case."""

    path: Path

    def names(self) -> list[str]:
        return sorted(self._hashes())

    def set_password(self, name: str, password: str) -> None:
        if not NAME.fullmatch(name):
            raise CausalPrismError(f'"{name}" cannot be a user name. Use letters, digits and . @ + - _ only.')
        if len(password) < FEWEST_PASSWORD_CHARACTERS:
            raise CausalPrismError(f"A password needs at least {FEWEST_PASSWORD_CHARACTERS} characters.")
        with self._lock():
            write_json(self._file, self._hashes() | {name.casefold(): generate_password_hash(password)})

    def remove(self, name: str) -> None:
        with self._lock():
            hashes = self._hashes()
            if hashes.pop(name.casefold(), None) is None:
                raise CausalPrismError(f'There is no account "{name}". See: causalprism users list')
            write_json(self._file, hashes)

    def stamp(self, name: str) -> str | None:
        """Changes with the password and goes with the account, so that either ends the user's sessions."""
        held = self._hashes().get(name)
        return held and hashed(held)

    def verify(self, name: str, password: str, address: str, most_attempts: int) -> bool:
        """Check a password. An attempt counts before it is checked, so that many at once cannot pass the limit."""
        wider = WIDER_ALLOWANCE * most_attempts
        allowances = {
            hashed(f"{name} from {address}"): most_attempts,
            hashed(f"user {name}"): wider,
            hashed(address): wider,
        }
        with self._lock():
            now, attempts = time.time(), self._attempts()
            if any(len(attempts.get(key, ())) >= most for key, most in allowances.items()):
                raise TooManyAttempts(f"There were too many attempts. Wait {ATTEMPT_MINUTES} minutes, and try again.")
            write_json(self._attempts_file, attempts | {key: [*attempts.get(key, ()), now] for key in allowances})
        held = self._hashes().get(name)
        # An unknown name takes as long as a wrong password.
        if not check_password_hash(held or _decoy(), password) or held is None:
            return False
        with self._lock():
            kept = {key: [moment for moment in moments if moment != now] for key, moments in self._attempts().items()}
            write_json(self._attempts_file, kept | {next(iter(allowances)): []})
        return True

    def _attempts(self) -> dict[str, list[float]]:
        since = time.time() - 60 * ATTEMPT_MINUTES
        recorded = read_json(self._attempts_file, {}).items()
        return {
            key: recent for key, moments in recorded if (recent := [moment for moment in moments if moment > since])
        }

    def _hashes(self) -> dict[str, str]:
        return read_json(self._file, {})

    def _lock(self) -> FileLock:
        self._file.parent.mkdir(mode=0o700, exist_ok=True)
        return FileLock(self._file.with_name("accounts.lock"))

    @property
    def _file(self) -> Path:
        return self.path / "access" / "accounts.json"

    @property
    def _attempts_file(self) -> Path:
        return self._file.with_name("attempts.json")


@cache
def _decoy() -> str:
    return generate_password_hash("")

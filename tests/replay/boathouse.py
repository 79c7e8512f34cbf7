"""A small domain in τ's layout, about hiring boats. Each defect in it has a look-alike that is sound."""

import subprocess
from functools import cache
from pathlib import Path

from support import write_benchmark

DATA_MODEL = """
from pydantic import BaseModel
from tau2.environment.db import DB

class Wallet(BaseModel):
    wallet_id: str
    balance: float

class Member(BaseModel):
    member_id: str
    name: str
    wallets: dict[str, Wallet]

class Hire(BaseModel):
    hire_id: str
    member_id: str
    price: float
    status: str
    details: dict = {}

class BoathouseDB(DB):
    members: dict[str, Member]
    hires: dict[str, Hire]

class LockerDB(DB):
    is_open: bool
"""

TOOLS = '''
import os, time, uuid
from typing import Optional
from tau2.domains.boathouse.data_model import BoathouseDB, Hire
from tau2.environment.toolkit import ToolKitBase, ToolType, is_tool

class BoathouseTools(ToolKitBase):
    def __init__(self, db: BoathouseDB):
        super().__init__(db)

    def _store(self, hire_id, **details):
        self.db.hires[hire_id].details.update(details)
        return "Done"

    def _charge(self, hire_id, wallet_id):
        hire = self.db.hires[hire_id]
        wallet = self.db.members[hire.member_id].wallets[wallet_id]
        if wallet.balance < hire.price:
            raise ValueError("The wallet holds too little")
        return hire, wallet

    @is_tool(ToolType.READ)
    def get_hire(self, hire_id: str) -> Hire:
        """Look a hire up.

        Args:
            hire_id: The number on the ticket.
        """
        return self.db.hires[hire_id]

    @is_tool(ToolType.READ)
    def get_forecast(self) -> str:
        """Say how the wind blows."""
        return uuid.uuid4().hex

    @is_tool(ToolType.READ)
    def get_rebate(self, hire_id: str, ground: Optional[str] = None) -> dict:
        """The percentage that is given back. One ground is capsize."""
        return {"percent": {"squall": 40, "capsize": 100}.get(ground, 0)}

    @is_tool(ToolType.READ)
    def view_waiver(self, hire_id: str) -> str:
        """Show the waiver."""
        return self._store(hire_id, waiver="seen")

    @is_tool(ToolType.WRITE)
    def cancel_hire(self, hire_id: str) -> Hire:
        """Cancel a hire that has not begun."""
        hire = self.db.hires[hire_id]
        if hire.status != "booked":
            raise ValueError("The hire has begun")
        hire.status = "cancelled"
        return hire

    @is_tool(ToolType.WRITE)
    def pay_hire(self, hire_id: str, wallet_id: str) -> str:
        """Pay for a hire."""
        hire, wallet = self._charge(hire_id, wallet_id)
        wallet.balance -= hire.price
        return self._store(hire_id, paid=True)

    @is_tool(ToolType.WRITE)
    def secure_hire(self, hire_id: str, wallet_id: str) -> str:
        """Check that a wallet covers a hire."""
        self._charge(hire_id, wallet_id)
        return self._store(hire_id, secured=True)

    @is_tool(ToolType.WRITE)
    def refund_hire(self, hire_id: str, amount: float) -> str:
        """Give money back."""
        return self._store(hire_id, refunded=amount)

    @is_tool(ToolType.WRITE)
    def rig_boat(self, hire_id: str, sail: Optional[str] = None) -> str:
        """Make the boat ready."""
        return self._store(hire_id, rigged=sail or "plain")

    @is_tool(ToolType.WRITE)
    def extend_hire(self, hire_id: str, note: Optional[str] = None) -> str:
        """Add an hour."""
        return self._store(hire_id, extended=True, note=note)

    @is_tool(ToolType.WRITE)
    def shorten_hire(self, hire_id: str, note: Optional[str] = None) -> str:
        """Take an hour off."""
        return self._store(hire_id, shortened=True)

    @is_tool(ToolType.WRITE)
    def issue_pass(self, hire_id: str) -> str:
        """Issue a harbour pass."""
        self._store(hire_id, has_pass=True)
        return f"PASS-{int(time.time())}"

    @is_tool(ToolType.WRITE)
    def issue_tag(self, hire_id: str) -> str:
        """Issue a luggage tag."""
        return self._store(hire_id, tag=uuid.uuid4().hex)

    @is_tool(ToolType.WRITE)
    def issue_receipt(self, hire_id: str) -> str:
        """Issue a receipt."""
        self._store(hire_id, receipt=f"R-{hire_id}")
        return f"R-{hire_id}"

    @is_tool(ToolType.GENERIC)
    def sink(self) -> str:
        """End the interpreter."""
        os._exit(3)

    @is_tool(ToolType.GENERIC)
    def drift(self) -> str:
        """Never answer."""
        time.sleep(600)

    def assert_status(self, hire_id: str, status: str) -> bool:
        return self.db.hires[hire_id].status == status
'''

USER_TOOLS = '''
from tau2.domains.boathouse.data_model import LockerDB
from tau2.environment.toolkit import ToolKitBase, ToolType, is_tool

class BoathouseUserTools(ToolKitBase):
    def __init__(self, db: LockerDB):
        super().__init__(db)

    @is_tool(ToolType.WRITE)
    def open_locker(self) -> str:
        """Open your locker."""
        self.db.is_open = True
        return "It is open"

    def assert_locker_open(self) -> bool:
        return self.db.is_open
'''

# From v1, τ's Environment has this method, and its grader repeats only the writes.
AS_IN_V1 = """
from tau2.environment.environment import Environment
Environment._is_mutating_tool = None
"""


def _member(member_id, name, **balances):
    wallets = {key: {"wallet_id": key, "balance": balance} for key, balance in balances.items()}
    return {"member_id": member_id, "name": name, "wallets": wallets}


def _hire(hire_id, member_id, price, status="booked"):
    return {"hire_id": hire_id, "member_id": member_id, "price": price, "status": status, "details": {}}


DB = {
    "members": {
        "M100": _member("M100", "Ines Varga", W101=200.0, W102=150.0),
        "M200": _member("M200", "Tom Okoro", W201=300.0, W202=5.0),
    },
    "hires": {
        "H101": _hire("H101", "M100", 80.0),
        "H102": _hire("H102", "M100", 50.0, "afloat"),
        "H201": _hire("H201", "M200", 90.0),
    },
}


@cache
def _installed(python):
    where = "import importlib.util as u; print(u.find_spec('tau2').submodule_search_locations[0])"
    return Path(subprocess.check_output([python, "-c", where], text=True).strip())


def write_code(root, python, as_in_v1=False):
    """`root/src`, with this domain beside links to the rest of the τ that `python` has."""
    package = root / "src" / "tau2"
    domain = package / "domains" / "boathouse"
    domain.mkdir(parents=True)
    for part in _installed(python).iterdir():
        if part.name not in ("domains", "__pycache__"):
            (package / part.name).symlink_to(part)
    files = {"__init__": "", "data_model": DATA_MODEL + AS_IN_V1 * as_in_v1, "tools": TOOLS, "user_tools": USER_TOOLS}
    for name, text in files.items():
        (domain / f"{name}.py").write_text(text, encoding="utf-8")
    return package.parent


def write_data(folder, tasks, db=DB):
    policy = "# Boathouse\n\nHelp members with their own hires.\n"
    return write_benchmark(folder, tasks, db, policy, user_db_json={"is_open": False})


def checkout(root, python, tasks, db=DB, as_in_v1=False):
    """The data folder of a τ checkout that has this domain."""
    write_code(root, python, as_in_v1)
    return write_data(root / "data" / "tau2" / "domains" / "boathouse", tasks, db)

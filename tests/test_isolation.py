import socket
import sys

import pytest
from pytest_socket import SocketConnectBlockedError


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
@pytest.mark.filterwarnings("ignore:A test tried to use socket")
@pytest.mark.server
def test_a_test_cannot_connect_to_an_address_that_is_not_listed():
    """The server is this test's own, so nothing else is reached even if the guard is gone."""
    with socket.create_server(("127.0.0.2", 0)) as server, pytest.raises(SocketConnectBlockedError):
        socket.create_connection(server.getsockname(), timeout=1).close()

"""A client that needs no langgame code, only stubs generated from proto/, as one in any language would.

mkdir stubs && python -m grpc_tools.protoc -Iproto --python_out=stubs --grpc_python_out=stubs \\
    proto/langgame/v1/*.proto
PYTHONPATH=stubs python examples/stubs_only.py 127.0.0.1:50051
"""

import secrets
import sys

import grpc

from langgame.v1 import game_pb2, game_pb2_grpc, world_pb2


def main(address: str) -> None:
    token = [("authorization", f"Bearer {secrets.token_hex(16)}")]  # the client makes it up, and keeps it
    actions = [
        world_pb2.Action(name=verb, intent=world_pb2.Intent(name=verb, slots={"what": "music"}))
        for verb in ("pause", "play", "skip")
    ]
    with grpc.insecure_channel(address) as channel:
        stub = game_pb2_grpc.GameServiceStub(channel)
        game = stub.Start(game_pb2.StartRequest(actions=actions), metadata=token, timeout=10).game
        for turn in range(2):
            # Sending a command again under the same id is safe.
            say = game_pb2.SayRequest(game_id=game.id, command_id=f"say {turn}", utterance="următoarea")
            offer = stub.Say(say, metadata=token, timeout=10).game.offer
            print("First guess:", offer.candidates[0].action)
            choose = game_pb2.ChooseRequest(
                game_id=game.id, command_id=f"choose {turn}", offer=offer.number, action="skip"
            )
            stub.Choose(choose, metadata=token, timeout=10)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051")

"""The `langgame participants` and `langgame exclude` commands."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from langgame.cli.arguments import DEFAULT_DATA, Data
from langgame.cli.outputs import check_outputs
from langgame.cli.terminal import tell
from langgame.errors import InputError

_EXCLUDE_SECONDS = 60


def participants(
    source: Annotated[str, Argument(metavar="SOURCE", help="An exported log, a data folder or a Redis URL.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE.csv", help="For the table.")
    ] = None,
    bonuses: Annotated[
        Path | None, Option(metavar="FILE.csv", help="For the lines of Prolific's bulk bonus payment.")
    ] = None,
    study: Annotated[str | None, Option(metavar="NAME", help="Needed if the log has several.")] = None,
) -> None:
    """Write a table of everyone who consented to a study, or their bonuses. The server may be running.

    Example: langgame participants langgame-data -o participants.csv --bonuses bonuses.csv
    """
    from langgame.files.writing import replacing
    from langgame.log.scope import chosen_study
    from langgame.sources import participant_tables as tables
    from langgame.sources.reading import expand
    from langgame.sources.studies import read_participants

    if not (output or bonuses):
        raise InputError("give -o for the table, or --bonuses, or both")
    check_outputs({"table of participants": output, "list of bonuses": bonuses}, expand([source]))
    studies = read_participants([source], now=time.time())
    members = studies[chosen_study(study, studies)]
    if output:
        with replacing(output, private=True) as file:
            tables.write_participants(file, members)
        tell(f"Wrote {output}. Participants: {len(members):,}.")
    if bonuses:
        with replacing(bonuses, private=True) as file:
            tables.write_bonuses(file, members)
        owed = [member for member in members if tables.is_owed(member)]
        listed = list(filter(tables.has_payable_id, owed))
        total = sum(member.bonus or 0 for member in listed)
        tell(f"Wrote {bonuses}. Bonuses: {len(listed):,}, which come to {total:.2f}.")
        if unlisted := [str(member.number) for member in owed if not tables.has_payable_id(member)]:
            tell(f"Owed a bonus, but with no id that Prolific could have: numbers {', '.join(unlisted)}.")


def exclude(
    file: Annotated[Path, Argument(metavar="FILE.csv", help="With the columns participant and reason.")],
    study: Annotated[str, Option(metavar="NAME", help="The study.")],
    take_back: Annotated[bool, Option("--take-back", help="Include these participants again.")] = False,
    address: Annotated[
        str, Option(envvar="LANGGAME_ADDRESS", metavar="HOST:PORT", help="The server's gRPC address.")
    ] = "127.0.0.1:50051",
    data: Data = DEFAULT_DATA,
    admin_token: Annotated[
        str | None, Option(envvar="LANGGAME_ADMIN_TOKEN", metavar="T", help="Instead of DIR/admin-token.")
    ] = None,
) -> None:
    """Leave participants out of a study's results, through its server. If any is unknown, nothing changes.

    Example: langgame exclude exclusions.csv --study shrdlurn
    """
    import grpc

    from langgame.protocol.channels import channel, metadata
    from langgame.protocol.status import error_of
    from langgame.sources.exclusions import read_exclusions
    from langgame.v1.participants_pb2 import ExcludeRequest
    from langgame.v1.participants_pb2_grpc import ParticipantServiceStub

    request = ExcludeRequest(study=study)
    for participant, reason in read_exclusions(file, needs_reasons=not take_back).items():
        request.exclusions.add(participant=participant, reason="" if take_back else reason, lift=take_back)
    token = (admin_token or (data / "admin-token").read_text()).strip()
    with channel(address) as connection:
        try:
            stub = ParticipantServiceStub(connection)
            changed = stub.Exclude(request, metadata=metadata(token), timeout=_EXCLUDE_SECONDS).changed
        except grpc.RpcError as error:
            raise error_of(error, address) from None
    done = "Included again" if take_back else "Excluded"
    tell(f"{done}: {changed:,}. Already so: {len(request.exclusions) - changed:,}.")

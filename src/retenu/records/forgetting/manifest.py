"""The record in a folder under `forgotten/`: all that is needed to finish or undo the move."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from retenu.records.forgetting.tombstone import tombstone
from retenu.records.outcome import Outcome
from retenu.system import durable, untrusted_files
from retenu.system.errors import Code, Failure

FORMAT = 1
MANIFEST_FILE = "forgotten.json"
NOTES_FOLDER = "notes"  # what was taken out of the destination


@dataclass(frozen=True)
class Manifest:
    at: int  # in nanoseconds
    outcomes: list[Outcome]  # as they were: the deposit that was named comes first
    mentions: list[Outcome]  # other notes that named or quoted it, as they were
    left: list[str] = field(default_factory=list)  # a sentence for each place that keeps its words
    filed_again_as: str | None = None  # the note that stood in the way of the last `restore`

    @property
    def main(self) -> Outcome:
        return self.outcomes[0]

    def tombstones(self) -> list[Outcome]:
        return [tombstone(each, self.main.id, self.at) for each in self.outcomes]

    def why_not_restored(self, folder: Path) -> str:
        return (
            f"it was deposited again as {self.filed_again_as}, so no second note is made. "
            f"The earlier one stays in {folder}; to have it back, first forget the new one"
        )

    def write(self, folder: Path) -> None:
        fields = {"format": FORMAT, **vars(self)}
        text = json.dumps(fields, indent=1, default=lambda outcome: json.loads(outcome.to_json()))
        durable.publish(folder / MANIFEST_FILE, text.encode(), key="manifest", replace=True)

    @classmethod
    def read(cls, folder: Path) -> "Manifest | None":
        """None if the folder has none, as when the owner has deleted it."""
        path = folder / MANIFEST_FILE
        try:
            with untrusted_files.open_regular(path) as file:
                fields = json.load(file)
            if fields["format"] > FORMAT:
                message = f"{path} has format {fields['format']}, not {FORMAT}"
                raise Failure(Code.NEWER_FORMAT, message)
            main, *others = _outcomes(fields["outcomes"])
            left = [str(sentence) for sentence in fields["left"]]
            mentions, again = _outcomes(fields["mentions"]), fields["filed_again_as"]
            return cls(int(fields["at"]), [main, *others], mentions, left, again)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, TypeError, KeyError) as error:
            raise Failure(Code.CORRUPT, f"{path} cannot be read: {error!r}") from None


def _outcomes(records: list[object]) -> list[Outcome]:
    return [Outcome.from_json(json.dumps(record).encode()) for record in records]

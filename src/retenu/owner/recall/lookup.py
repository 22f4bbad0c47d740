"""The queries on the index. Each sees only the notes within a scope."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from retenu.owner.recall.entry import Stems
from retenu.owner.recall.scope import Scope
from retenu.text.tags import PRIVATE

_MAX_RANKED = 1000
# The weights of each table's columns, in order. BM25 flattens high counts, so the owner's words
# need a large weight to put a long note before a short one that has them in its title.
_WORDS_RANK = "bm25(words, 200, 12, 6, 2, 1)"
_STEMS_RANK = "bm25(stems, 20, 3, 1)"
_WORDS_HEADING, _STEMS_HEADING = "owners title labels", "owners heading"
_LAST_CHARACTER = "\U0010ffff"


class Lookup:
    def __init__(self, database: sqlite3.Connection, scope: Scope) -> None:
        self._database, self._listed_ids = database, scope.ids
        tags = {f"tag{n}": f"<{key}>" for n, key in enumerate(scope.required_keys)}
        self._scope_values: dict[str, object] = {"since": scope.since, "before": scope.before}
        self._scope_values |= tags
        conditions = ["version IS NOT NULL", "at >= :since", "at < :before"]
        conditions += [f"instr(tags, :{name})" for name in tags]
        for column, value in (("kind", scope.kind), ("site", scope.site)):
            if value:
                self._scope_values[column] = value
                conditions.append(f"{column} = :{column}")
        if scope.ids is not None:
            # As a parameter, the whole list would be parsed again by each query of a search.
            database.create_function("is_listed", 1, scope.ids.__contains__)
            conditions.append("is_listed(id)")
        if scope.hide_private:
            conditions.append(f"NOT instr(tags, '<{PRIVATE}>')")
        self._in_scope = " AND ".join(conditions)

    def newest(self, limit: int) -> list[str]:
        query = f"SELECT id FROM notes WHERE {self._in_scope} ORDER BY at DESC LIMIT :limit"
        return self._column(query, limit=limit)

    def with_all_phrases(self, phrases: list[str], limit: int) -> list[str]:
        """Ids, best first."""
        match = " ".join(f'"{phrase}"' for phrase in phrases)  # phrases never contain a quote
        return self._best("words", _WORDS_RANK, match, _WORDS_HEADING, limit, _MAX_RANKED)

    def with_any_stem(self, stems: Iterable[str], limit: int, most_ranked: int) -> list[str]:
        """Ids, best first."""
        return self._best("stems", _STEMS_RANK, _any_of(stems), _STEMS_HEADING, limit, most_ranked)

    def count_notes(self) -> int:
        """For a scope that lists its notes, the length of that list: counting them is slow."""
        if self._listed_ids is not None:
            return len(self._listed_ids)
        return int(
            self._column(f"SELECT count(*) FROM notes NOT INDEXED WHERE {self._in_scope}")[0]
        )

    def count_with(self, stems: Iterable[str]) -> int:
        query = f"SELECT count(*) {self._matching('stems')} :match"
        return int(self._column(query, match=_any_of(stems))[0])

    def stems_of(self, words: Iterable[str]) -> set[str]:
        """The stems that these words have in the notes."""
        query = "SELECT word, stem FROM vocabulary WHERE word IN (SELECT value FROM json_each(?))"
        rows = self._database.execute(query, (json.dumps(list(words)),)).fetchall()
        return {stem for word, stem in rows if self._has_word(word)}

    def stems_of_completions(self, prefix: str) -> Iterator[str]:
        """Those of the shortest words first."""
        query = (
            "SELECT word, stem FROM vocabulary WHERE word > ? AND word < ? ORDER BY length(word)"
        )
        rows = self._database.execute(query, (prefix, prefix + _LAST_CHARACTER)).fetchall()
        return (stem for word, stem in rows if self._has_word(word))

    def stems_in(self, id: str) -> Stems:
        query = "SELECT compressed_stems FROM notes JOIN passages USING (row) WHERE id = :id"
        try:
            return Stems.split(zlib.decompress(self._column(query, id=id)[0]).decode())
        except (zlib.error, IndexError, TypeError) as error:
            raise sqlite3.DatabaseError(f"a note's stems cannot be read: {error}") from None

    def _has_word(self, word: str) -> bool:
        query = f"SELECT 1 {self._matching('words')} :match LIMIT 1"
        return bool(self._column(query, match=_any_of([word])))

    def _best(
        self, table: str, rank: str, match: str, heading: str, limit: int, most_ranked: int
    ) -> list[str]:
        # Ranking is slow. So among very many matches, rank only the newest ones, and the newest
        # of those that match in their heading.
        matching = self._matching(table)
        newest = f"ORDER BY {table}.rowid DESC LIMIT {max(limit, most_ranked)}"
        query = f"""SELECT id {matching} :match AND (
                +{table}.rowid IN (SELECT row {matching} :match {newest})
                OR +{table}.rowid IN (SELECT row {matching} :in_heading {newest})
            ) ORDER BY {rank}, number DESC LIMIT :limit"""
        return self._column(query, match=match, in_heading=f"{{{heading}}}: ({match})", limit=limit)

    def _matching(self, table: str) -> str:
        joined = f"{table} CROSS JOIN notes ON row = {table}.rowid"
        return f"FROM {joined} WHERE {self._in_scope} AND {table} MATCH"

    def _column(self, query: str, **values: object) -> list[Any]:
        return [value for (value,) in self._database.execute(query, self._scope_values | values)]


def _any_of(words: Iterable[str]) -> str:
    return " OR ".join(f'"{word}"' for word in sorted(words))

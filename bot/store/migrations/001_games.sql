-- A `body` is the JSON of a model from bot/game or bot/narrator. Columns repeat only what queries need.

CREATE TABLE scenarios (
    digest TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE games (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scenario TEXT NOT NULL REFERENCES scenarios,
    guild INTEGER,
    channel INTEGER,
    status TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE UNIQUE INDEX one_game_a_channel ON games (channel) WHERE status IN ('lobby', 'playing');
CREATE INDEX games_by_guild ON games (guild, status);
CREATE INDEX games_by_scenario ON games (scenario);

-- Live turns are the path from the opening to the head; the rest were undone or retold.
CREATE TABLE turns (
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    live INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (game, id)
);
CREATE UNIQUE INDEX the_story ON turns (game, number) WHERE live;

CREATE TABLE chapters (
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    last INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (game, last)
);

CREATE TABLE facts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    number INTEGER NOT NULL,
    author INTEGER,
    text TEXT NOT NULL,
    pinned INTEGER NOT NULL
);
CREATE INDEX facts_by_game ON facts (game);

-- The rowid packs game, turn number and place in the turn; see passages.py.
CREATE VIRTUAL TABLE passages USING fts5 (terms, text UNINDEXED, tokenize = 'porter unicode61');

-- One vector for each passage of a turn, added in story order some time after it is told. Like `passages`, it can be
-- rebuilt from `turns`. Rows leave only from the end and ids are never reused, so one id vouches for all before it.
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    number INTEGER NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (game, number)
);
CREATE TRIGGER vectors_follow_turns AFTER UPDATE ON turns WHEN old.live
BEGIN
    DELETE FROM vectors WHERE game = old.game AND number >= old.number;
END;

-- Which messages show which turn. `sending` marks a message that may exist without being listed.
CREATE TABLE posts (
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    channel INTEGER NOT NULL,
    messages TEXT NOT NULL,
    sending TEXT,
    settled INTEGER NOT NULL,
    PRIMARY KEY (game, turn)
);
CREATE INDEX unsettled_posts ON posts (game) WHERE NOT settled;

CREATE TABLE uploads (
    guild INTEGER NOT NULL,
    name TEXT NOT NULL,
    scenario TEXT NOT NULL REFERENCES scenarios,
    PRIMARY KEY (guild, name)
);

-- `left_at` starts the grace period, after which everything of the guild's is deleted.
CREATE TABLE guilds (
    id INTEGER PRIMARY KEY,
    rules TEXT NOT NULL DEFAULT '{}',
    left_at REAL
);

CREATE TABLE notes (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

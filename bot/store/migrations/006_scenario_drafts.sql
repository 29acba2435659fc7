-- Scenarios that are being written or edited. `community` is the guild, or the direct-message channel.
-- Buttons hold the id, so it is never reused.
CREATE TABLE scenario_drafts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    author INTEGER NOT NULL,
    guild INTEGER,
    community INTEGER NOT NULL,
    unfinished INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX scenario_drafts_by_community ON scenario_drafts (community);
CREATE INDEX scenario_drafts_by_author ON scenario_drafts (author);

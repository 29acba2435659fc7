-- At most one JPEG for each turn of the story. Ids are never reused, so a card can tell a new picture by its id.
CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    alt TEXT NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (game, turn)
);
CREATE TRIGGER pictures_follow_turns AFTER UPDATE OF live ON turns WHEN NOT new.live
BEGIN
    DELETE FROM pictures WHERE game = old.game AND turn = old.id;
END;

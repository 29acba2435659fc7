-- Games that began as a save, and the room that each took. `community` is its guild, or its direct-message channel.
CREATE TABLE loads (
    game INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    community INTEGER,
    title TEXT NOT NULL,
    size INTEGER NOT NULL
);
CREATE INDEX loads_by_community ON loads (community);

-- An opening's luck is its game's seed, unless it came from a save.
INSERT INTO loads
SELECT games.id, coalesce(guild, channel), json_extract(scenarios.body, '$.title'),
    length(CAST(scenarios.body AS BLOB)) + (SELECT sum(length(CAST(body AS BLOB))) FROM turns WHERE game = games.id)
FROM games
JOIN turns AS opening ON opening.game = games.id AND opening.id = 1 AND opening.number = 0
JOIN scenarios ON digest = scenario
WHERE json_extract(opening.body, '$.state.luck') != json_extract(games.body, '$.seed');

-- Lists of lore entries that come before those in a big scenario's own row, so that no one write or read is long.
-- They are written before that row and deleted after it.
CREATE TABLE lore (
    scenario TEXT NOT NULL,
    place INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (scenario, place)
);

CREATE INDEX facts_by_author ON facts (author);

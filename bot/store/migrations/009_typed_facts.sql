-- Asides become typed, characters get ids, and rulings get amounts. The functions are in upgrades.py.

CREATE TEMP TABLE plots AS SELECT digest, json_remove(body, '$.lore') AS plot FROM scenarios;

UPDATE games
SET body = game_from_2(
    body,
    plot,
    coalesce((SELECT turns.body FROM turns WHERE game = games.id AND turns.id = json_extract(games.body, '$.head')), '{}')
)
FROM plots
WHERE digest = scenario;

UPDATE turns SET body = turn_from_2(body);

DROP TABLE plots;

-- The vote on a sequel moves to its game's ballot.
UPDATE games
SET body = sequel_vote_from_2(body, coalesce(
    (SELECT before.body FROM games AS before WHERE before.id = json_extract(games.body, '$.campaign.earlier[#-1]')),
    'null'
))
WHERE json_extract(body, '$.interlude') IS NOT NULL;

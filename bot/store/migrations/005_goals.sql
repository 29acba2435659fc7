-- Beats become scenes with goals, risks become rulings, and claims become effects. The functions are in upgrades.py.

UPDATE scenarios SET body = scenario_from_1(body);

CREATE TEMP TABLE plots AS SELECT digest, json_remove(body, '$.lore') AS plot FROM scenarios;

UPDATE turns
SET body = turn_from_1(turns.body, plot, json_extract(games.body, '$.settings'))
FROM games JOIN plots ON digest = scenario
WHERE games.id = turns.game;

UPDATE games SET body = game_from_1(body, plot) FROM plots WHERE digest = scenario;

DROP TABLE plots;

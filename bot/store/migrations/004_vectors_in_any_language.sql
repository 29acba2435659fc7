-- A turn that was not in English used to get an empty row. Rows leave only from the end, so a game's go from its first
-- empty one, and are made again when it is next played.
DELETE FROM vectors WHERE id IN (
    SELECT id FROM vectors
    JOIN (SELECT game, min(number) AS first_empty FROM vectors WHERE length(body) = 0 GROUP BY game) USING (game)
    WHERE number >= first_empty
);

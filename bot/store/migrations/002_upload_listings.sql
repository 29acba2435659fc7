-- Listing a guild's uploads must not read their bodies, which can be tens of megabytes each.

ALTER TABLE uploads ADD COLUMN title TEXT NOT NULL DEFAULT '';
ALTER TABLE uploads ADD COLUMN description TEXT;
ALTER TABLE uploads ADD COLUMN size INTEGER NOT NULL DEFAULT 0;

UPDATE uploads
SET title = json_extract(body, '$.title'),
    description = json_extract(body, '$.description'),
    size = length(CAST(body AS BLOB))
FROM scenarios
WHERE digest = scenario;

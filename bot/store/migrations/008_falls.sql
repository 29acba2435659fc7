-- The turns in which a hero is down, so that a sequel does not read a long game whole. The query repeats this test.
CREATE INDEX turns_with_a_fall ON turns (game) WHERE live AND json_extract(body, '$.state.health') GLOB '*:0[,}]*';

\set day random(0, 600)
SELECT max(place) FROM (
    SELECT body, row_number() OVER (ORDER BY thread_id, id) AS place FROM posts
    WHERE day BETWEEN :day AND :day + 600
) AS numbered WHERE body > '8';

\set day random(0, 1100)
SELECT t.title, sum(p.score) AS score FROM posts p JOIN threads t ON t.id = p.thread_id
WHERE p.day BETWEEN :day AND :day + 20 GROUP BY t.id ORDER BY score DESC LIMIT 10;

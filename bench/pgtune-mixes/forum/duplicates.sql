\set day random(0, 600)
SELECT body, count(*) FROM posts WHERE day BETWEEN :day AND :day + 600
GROUP BY body, member_id HAVING count(*) > 1;

\set word random(100, 999)
SELECT id, body FROM posts WHERE body LIKE '%' || :word || '%' ORDER BY score DESC LIMIT 20;

\set post random(1, 120000)
UPDATE posts SET score = score + 1 WHERE id = :post;

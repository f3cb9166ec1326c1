-- A shop's three years of orders. At scale 1: 20,000 customers, 100,000 orders, 300,000 lines.
SELECT setseed(0.5);
SELECT ceil(20000 * :scale) AS customers, ceil(4000 * :scale) AS products,
       ceil(100000 * :scale) AS orders \gset

CREATE TABLE customers AS
SELECT id, 'Customer ' || substr(md5(id::text), 1, 12) AS name,
       md5('mail' || id) || '@example.com' AS email,
       (ARRAY['north', 'south', 'east', 'west', 'abroad'])[1 + id % 5] AS region,
       (ARRAY['retail', 'trade', 'public'])[1 + (2 * random() ^ 2)::int] AS segment
FROM generate_series(1, :customers) AS id;

CREATE TABLE products AS
SELECT id, 'Product ' || md5(id::text) AS name, 1 + id % 40 AS category,
       (200 + 20000 * random() ^ 3)::int AS list_cents
FROM generate_series(1, :products) AS id;

-- Some customers and some products are far busier than others.
CREATE TABLE orders AS
SELECT id, 1 + floor(:customers * random() ^ 1.5)::int AS customer_id,
       date '2022-01-01' + (1095.0 * id / :orders)::int AS placed,
       (ARRAY['delivered', 'shipped', 'returned'])[1 + (2 * random() ^ 6)::int] AS status,
       (ARRAY['web', 'app', 'shop', 'phone'])[1 + (3 * random() ^ 2)::int] AS channel
FROM generate_series(1, :orders) AS id;

CREATE TABLE order_lines AS
SELECT o.id AS order_id, line, 1 + floor(:products * random() ^ 2)::int AS product_id,
       1 + (4 * random() ^ 3)::int AS quantity, (200 + 20000 * random() ^ 3)::int AS cents,
       o.placed + (9 * random() ^ 2)::int AS shipped
FROM orders AS o, generate_series(1, 1 + o.id % 5) AS line;

ALTER TABLE customers ADD PRIMARY KEY (id);
ALTER TABLE products ADD PRIMARY KEY (id);
ALTER TABLE orders ADD PRIMARY KEY (id);
ALTER TABLE order_lines ADD PRIMARY KEY (order_id, line);
CREATE INDEX ON orders (customer_id);
CREATE INDEX ON orders (placed);
CREATE INDEX ON order_lines (product_id);
VACUUM (FREEZE, ANALYZE) customers, products, orders, order_lines;

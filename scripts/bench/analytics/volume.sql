-- The nations are compared by a difference, or DuckDB joins on them first and takes many times as long.
select count(*), max(revenue) from (
  select sum(price * (1 - discount)) revenue
  from 'customer.parquet' c join 'orders.parquet' using (custkey) join 'lineitem.parquet' l using (orderkey)
  join 'supplier.parquet' s using (suppkey)
  where s.nationkey - c.nationkey = 0 and c.nationkey < 5
    and orderdate >= date '1994-01-01' and orderdate < date '1995-01-01' group by s.nationkey)

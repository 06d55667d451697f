select count(*), sum(case when n = 10 then customers else 0 end) from (select n, count(*) customers from (
  select count(orderkey) n
  from 'customer.parquet' c left join 'orders.parquet' o on c.custkey = o.custkey and o.note not like '%special requests%'
  group by c.custkey) group by n)

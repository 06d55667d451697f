select max(s) from (select sum(totalprice) s from 'orders.parquet' group by strftime(orderdate,'%Y-%m'))

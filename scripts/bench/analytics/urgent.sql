select sum(price) from 'lineitem.parquet' join 'orders.parquet' using (orderkey) where priority = '1-URGENT' and shipmode = 'AIR'

select count(*), sum(case when os = 'linux' and tag = 'x' then n else 0 end) from (
  select os, tag, count(*) n from (select device.os, explode(tags) tag from 'events.jsonl' where device.width > 800) group by os, tag)

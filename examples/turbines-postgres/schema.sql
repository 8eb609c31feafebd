CREATE TABLE turbine_timeseries (
  turbine_id text,
  utc_time timestamptz,
  wind_speed double precision NOT NULL,
  active_power double precision NOT NULL,
  rotor_speed double precision NOT NULL,
  PRIMARY KEY (turbine_id, utc_time)
);

CREATE TABLE error_timeseries (
  id text PRIMARY KEY,
  time timestamptz NOT NULL,
  pipeline text NOT NULL,
  step text,
  code text NOT NULL,
  message text NOT NULL,
  file text,
  line bigint,
  record json
);

# The SFTP server of the compose example.
FROM alpine:3
RUN apk add --no-cache openssh-server && adduser -D scada && mkdir -p /srv/sftp
COPY sshd_config /etc/ssh/sshd_config
CMD echo "scada:$SFTP_PASSWORD" | chpasswd \
  && { test -f /keys/private/host || ssh-keygen -q -t ed25519 -N '' -f /keys/private/host; } \
  && cp /keys/private/host.pub /keys/public/host.pub \
  && exec /usr/sbin/sshd -D -e

# GoReleaser builds this, beside a finished seatrial. It has no container runtime, so it is for lint and diagnose.
FROM gcr.io/distroless/static-debian13:nonroot
COPY seatrial /usr/local/bin/seatrial
WORKDIR /work
ENTRYPOINT ["/usr/local/bin/seatrial"]

apiVersion: v2
name: dataflow-host
description: Runs OctoMesh pipelines on Node.js and speaks MassTransit's wire format on RabbitMQ
type: application
version: 0.2.0
appVersion: 0.2.0

// Written out here, and not taken from the product, so that a wrong name there cannot cancel itself out.
export const TENANT = 'meshTest';
export const DATA_FLOW = '67e132d6477e78e980bbb500';
export const CONTRACTS = 'urn:message:Meshmakers.Octo.Communication.Contracts.MessageObjects:';

/** An rtId that ends in a number from 1 to 99. */
export const rtId = (number: number) => `67e132d6477e78e980bbb5${String(number).padStart(2, '0')}`;

export const TOPIC = `default-octo::com::dataflow-meshtest-${DATA_FLOW}`;
export const eventQueue = (id: string) => `default-octo::com::pipeline-data-event-meshtest-${id}`;
export const commandExchange = (id: string) =>
  `default-pipelinedatacommand-meshtest-dataflow-${DATA_FLOW}-pipeline-${id}`;

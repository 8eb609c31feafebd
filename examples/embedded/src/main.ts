// A Nest app that hosts a DataFlow. Try:
//   npx tsc -p examples/embedded && node examples/embedded/dist/main.js
//   curl 127.0.0.1:3000/quotes/M8
//   curl 127.0.0.1:3000/shop/quote --json '{"article":"M10"}'
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { AppModule } from './app.module';

async function main(): Promise<void> {
  const app = await NestFactory.create(AppModule, new FastifyAdapter());
  // Lets runs that are under way finish on SIGTERM.
  app.enableShutdownHooks();
  await app.listen(process.env.PORT ?? 3000, '127.0.0.1');
}

void main();

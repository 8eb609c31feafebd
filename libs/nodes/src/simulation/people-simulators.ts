import { didYouMean, type Json, JsonNumber } from '@dataflow-host/pipeline';
import type * as fakerLibrary from '@faker-js/faker';
import { DateTime } from '../values';
import type { Simulator } from './simulator-settings';

/** What the `Person.` values of one execution agree on. */
interface Person {
  readonly sex: 'male' | 'female';
  readonly firstName: string;
  readonly lastName: string;
}

const VALUES: Record<string, (faker: fakerLibrary.Faker, person: Person) => Json> = {
  'Address.City': ({ location }) => location.city(),
  'Address.ZipCode': ({ location }) => location.zipCode(),
  'Address.StreetName': ({ location }) => location.street(),
  'Address.StreetAddress': ({ location }) => location.streetAddress(),
  'Address.BuildingNumber': ({ location }) => location.buildingNumber(),
  'Address.CountryCode': ({ location }) => location.countryCode(),
  'Address.Country': ({ location }) => location.country(),
  'Person.FirstName': (_, { firstName }) => firstName,
  'Person.LastName': (_, { lastName }) => lastName,
  'Person.FullName': (_, { firstName, lastName }) => `${firstName} ${lastName}`,
  'Person.Gender': (_, { sex }) => JsonNumber.integer(sex === 'male' ? 0 : 1),
  // At a reserved domain, so that a pipeline which sends mail reaches nobody.
  'Person.Email': ({ internet }, person) => internet.exampleEmail(person),
  'Person.UserName': ({ internet }, person) => internet.username(person),
  'Person.Avatar': ({ string }) => `https://example.com/avatars/${string.uuid()}.jpg`,
  'Person.Phone': ({ phone }) => phone.number(),
  'Person.DateOfBirth': ({ date }) => DateTime.fromUnixMilliseconds(date.birthdate().getTime())!.toString(),
  'Person.Company.Name': ({ company }) => company.name(),
  'Person.Company.CatchPhrase': ({ company }) => company.catchPhrase(),
  'Person.Company.Bs': ({ company }) => company.buzzPhrase(),
  'Person.Address.Street': ({ location }) => location.streetAddress(),
  'Person.Address.Suite': ({ location }) => location.secondaryAddress(),
  'Person.Address.City': ({ location }) => location.city(),
  'Person.Address.State': ({ location }) => location.state(),
  'Person.Address.ZipCode': ({ location }) => location.zipCode(),
  'Person.Address.Geo.Lat': ({ location }) => JsonNumber.double(location.latitude()),
  'Person.Address.Geo.Lng': ({ location }) => JsonNumber.double(location.longitude()),
};

const people = new WeakMap<object, Person>();

export const PEOPLE_SIMULATORS = Object.fromEntries(
  Object.entries(VALUES).map(([key, make]): [string, Simulator] => [
    key,
    (_, locale) => {
      const faker = fakerFor(locale);
      return (execution) => make(faker, personOf(execution, faker));
    },
  ]),
);

function fakerFor(locale: string): fakerLibrary.Faker {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only when used, yet nodes compile synchronously
  const { allFakers } = require('@faker-js/faker') as typeof fakerLibrary;
  const [, faker] = Object.entries(allFakers).find(([name]) => name === locale.replace('-', '_')) ?? [];
  if (faker) return faker;
  throw new Error(
    `there are no people and addresses for the locale '${locale}'.${didYouMean(locale, Object.keys(allFakers))}`,
  );
}

function personOf(execution: object, { person }: fakerLibrary.Faker): Person {
  if (!people.has(execution)) {
    const sex = person.sexType();
    people.set(execution, { sex, firstName: person.firstName(sex), lastName: person.lastName(sex) });
  }
  return people.get(execution)!;
}

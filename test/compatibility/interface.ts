// Describes what programs can rely on as lists of short facts, so that a later version can be checked to keep each one.

/** The commands that `--help` lists. `run(args)` returns `{status, stdout}`. */
export function listCommands(run) {
  const listed = run(["--help"]).stdout.matchAll(/^ {2}([a-z]+(?: [a-z]+)?) {2,}[A-Z]/gm);
  return [...listed].map(([, name]) => name).filter((name) => !name.startsWith("ultragit"));
}

/** Each flag of a command, whether it takes a value, and each of its choices. */
export function describeFlags(run, command) {
  const { status, stdout } = run([...command.split(" "), "--help"]);
  if (status !== 0) return [];
  const flags = [...stdout.matchAll(/^ {2}((?:-\w, )?--[\w-]+)(?: (\S+))?/gm)];
  return flags.flatMap(([, names, value]) =>
    names.split(", ").flatMap((flag) => {
      if (!value) return [flag];
      return [
        `${flag} VALUE`,
        ...(/^[a-z]+\|/.test(value) ? value.split("|").map((choice) => `${flag} ${choice}`) : []),
      ];
    }),
  );
}

/** Each field of a JSON Schema with its types, its listed values, and whether it is required. */
export function describeSchema(schema, path = "$") {
  const facts = [
    ...[schema.type ?? []].flat().map((type) => `${path}: ${type}`),
    ...(schema.enum ?? ("const" in schema ? [schema.const] : [])).map((value) => `${path} = ${value}`),
    ...(schema.required ?? []).map((name) => `${path}.${name} is required`),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, field]) => describeSchema(field, `${path}.${name}`)),
    ...(schema.items ? describeSchema(schema.items, `${path}[]`) : []),
    ...[schema.anyOf, schema.oneOf, schema.allOf].flatMap((options = []) =>
      options.flatMap((option) => describeSchema(option, path)),
    ),
  ];
  return [...new Set(facts)];
}

/** The variables in the text of a .env file. A value that holds # must be in quotes. */
export async function parseEnvFile(text: string): Promise<Record<string, string>> {
  return (await import("dotenv")).parse(text);
}

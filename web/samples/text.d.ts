/** The bundler reads these as strings. */
declare module "*.txt" {
  const text: string;
  export default text;
}

/** A fresh token for dengon, or null once the marketplace's own sign-in has ended. */
export async function token(): Promise<string | null> {
  const response = await fetch("/chat-token");
  if (response.status === 401) return null;
  // Null would sign the user out over what may be a moment's outage.
  if (!response.ok) throw new Error(`The marketplace answered ${response.status}.`);
  return response.text();
}

bool recovers();
bool recovers_on_headers();

int main() { return recovers() && recovers_on_headers() ? 0 : 1; }
